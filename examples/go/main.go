// Says a sentence to Skillyard, answers its questions from standard input, and then calls one
// skill of the starter pack as a typed RPC. It uses nothing but generated stubs.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"example/oven"
	"example/skillyard"
)

func main() {
	target := flag.String("target", "127.0.0.1:50051", "HOST:PORT, or unix:PATH")
	typed := flag.String("oven", "", "then read this oven's target through its typed RPC")
	flag.Parse()
	log.SetFlags(0)
	server := dial(*target)
	defer server.Close()

	router := skillyard.NewRouterServiceClient(server)
	request := &skillyard.HandleRequest{Text: flag.Arg(0), Caller: "go-example"}
	for answers := bufio.NewScanner(os.Stdin); ; {
		ctx, cancel := callContext()
		response, err := router.Handle(ctx, request)
		cancel()
		check(err)
		fmt.Println(response.Reply)
		if response.Conversation.GetPending() == nil || !answers.Scan() {
			break
		}
		// The server keeps no conversation: the question goes back with its answer.
		request.Text, request.Conversation = answers.Text(), response.Conversation
	}

	if *typed != "" {
		ctx, cancel := callContext()
		defer cancel()
		release, err := skillyard.NewCatalogServiceClient(server).GetRelease(ctx, &skillyard.GetReleaseRequest{})
		check(err)
		executor := dial(release.ExecutorAddress)
		defer executor.Close()
		reading, err := oven.NewOvenServiceClient(executor).QueryTarget(ctx, &oven.OvenRequest{Oven: *typed})
		check(err)
		fmt.Printf("QueryTarget: %s %g\n", reading.Oven, reading.Target)
	}
}

func dial(target string) *grpc.ClientConn {
	connection, err := grpc.Dial(target, grpc.WithInsecure())
	check(err)
	return connection
}

func callContext() (context.Context, context.CancelFunc) {
	ctx := context.Background()
	if token := os.Getenv("SKILLYARD_TOKEN"); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	return context.WithTimeout(ctx, 30*time.Second)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
